"""Stage: download a published model and put it in the form that its stage runs."""
