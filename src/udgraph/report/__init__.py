"""What people look at: tables, drawings, figures and HTML pages."""
