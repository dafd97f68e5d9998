"""What other sites may do with the search: call its API, frame its pages, and list the latest notices."""
