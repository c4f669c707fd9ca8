/** HBase as input and as a sink. */
@NullMarked
package io.millrace.hbase;

import org.jspecify.annotations.NullMarked;
