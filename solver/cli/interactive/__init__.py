"""What `canfield-solve game` shows, and how it reads its lines."""
