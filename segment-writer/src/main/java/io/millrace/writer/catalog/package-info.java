/** A coordinator's reads and writes of deep storage, which never hold up its thread. */
@NullMarked
package io.millrace.writer.catalog;

import org.jspecify.annotations.NullMarked;
