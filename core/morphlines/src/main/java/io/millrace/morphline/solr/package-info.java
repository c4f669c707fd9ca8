/** What the Solr commands ask of their host, with no Solr client. */
@NullMarked
package io.millrace.morphline.solr;

import org.jspecify.annotations.NullMarked;
