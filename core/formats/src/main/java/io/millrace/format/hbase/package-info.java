/** The rows of an HBase table. */
@NullMarked
package io.millrace.format.hbase;

import org.jspecify.annotations.NullMarked;
