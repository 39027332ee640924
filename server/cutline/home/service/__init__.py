"""Starting the server at login: what it is started with, and by which of the system's managers."""
