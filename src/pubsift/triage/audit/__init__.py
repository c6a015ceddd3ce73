"""An audit: a random sample of the skipped papers, judged to find the recall really reached."""
