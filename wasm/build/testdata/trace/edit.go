package main

func edit() {}
