/** A datasource's own segments as input. */
@NullMarked
package io.millrace.reindex;

import org.jspecify.annotations.NullMarked;
