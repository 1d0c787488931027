"""Stage: score recognition, diarization and roles against a lab's references."""
