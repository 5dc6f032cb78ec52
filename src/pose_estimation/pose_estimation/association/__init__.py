"""Multi-view association: which tracks of which views are one person."""
