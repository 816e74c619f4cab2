"""Reading structure drawings."""
