// Code in which an input or a value could be misread or dropped. examples/typescript_misreads_test.go has the answers.
import "./arguments.js";
import "./errors.js";
import "./fetch.js";
import "./races.js";
import "./reports.js";
import "./values.js";
