/** Avro records and container files. */
@NullMarked
package io.millrace.format.avro;

import org.jspecify.annotations.NullMarked;
