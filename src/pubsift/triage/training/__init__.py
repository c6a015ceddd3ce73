"""From judged papers to a finished model: read, plan, fit, blend, calibrate."""
