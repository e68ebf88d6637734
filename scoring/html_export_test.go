package scoring

// WriteHTMLWithin lets the tests that use simrun, which imports this package, set the limit.
var WriteHTMLWithin = writeHTMLWithin
