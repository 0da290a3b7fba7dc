"""Tool lives cut from recordings by shift, along the toolroom's log."""
