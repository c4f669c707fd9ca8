/** The one task that keeps the ledger, ends jobs and gives segments their place in the timeline. */
@NullMarked
package io.millrace.writer.catalog;

import org.jspecify.annotations.NullMarked;
