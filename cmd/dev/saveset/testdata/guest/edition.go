package main

// edition shows in a result which module a run is on. The second module is built with this file changed.
const edition = "first"
