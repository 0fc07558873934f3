class ClusterError(Exception):
    """Ray cannot do the work. The message gives the cause and the remedy."""
