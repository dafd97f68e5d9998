"""The names of the notes that several parts read. Worker processes use this, so it imports no database."""

SIGNALS = "signals"  # renewed with every change to what ranking knows of a document
ADMITTED_WITH = "admitted-with"  # a hash of the settings by which known URLs were last let in or held back
INDEXED_IN = "indexed-in"  # the kind of index that follows the change log, and a value that is new with it
INDEX_ROUND = "index-round"  # renewed each time that a cluster's workers are set to write an index
RULES = "rules"  # renewed with every change to a rule
STANDINGS = "standings"  # the value of RULES that the standings follow from, and the day on which they lapse
VECTOR_SERIAL = "vector-serial"  # of the page whose vectors were saved last
SIGNED_IN = "signed-in"  # set once a page has been stored while the topic had a login
KEPT_LISTS = "kept-lists"  # the id and URL of each page whose lists the owner keeps whole
UNKEPT_INDEXED = "unkept-indexed"  # a hash of the state that the index of unkept pages follows, and its size
FILLING = "filling"  # set while the first files of an empty topic are added, until that ends uninterrupted
