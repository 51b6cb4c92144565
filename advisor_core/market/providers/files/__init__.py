"""A folder of the user's own CSV files, as a source of prices and statements."""
