"""What each chart shows, as plain data. Nothing here draws or touches a file."""
