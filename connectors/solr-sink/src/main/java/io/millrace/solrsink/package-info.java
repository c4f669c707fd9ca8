/** Solr as a sink. */
@NullMarked
package io.millrace.solrsink;

import org.jspecify.annotations.NullMarked;
