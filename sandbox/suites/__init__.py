"""What every format loads into, and the file readers that formats share."""
