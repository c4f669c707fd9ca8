/** The Lily HBase indexer's definitions. */
@NullMarked
package io.millrace.dialect.lily;

import org.jspecify.annotations.NullMarked;
