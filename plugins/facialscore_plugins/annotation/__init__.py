"""What the readers and writers of annotation files share."""
