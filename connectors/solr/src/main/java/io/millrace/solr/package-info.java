/** Solr, through its JSON API. */
@NullMarked
package io.millrace.solr;

import org.jspecify.annotations.NullMarked;
