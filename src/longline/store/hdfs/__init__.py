"""Originals on HDFS, through WebHDFS or its own protocol, with no Java."""
