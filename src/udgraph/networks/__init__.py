"""Running networks with ONNX Runtime, in 8 bits; and the frozen encoder that models share."""
