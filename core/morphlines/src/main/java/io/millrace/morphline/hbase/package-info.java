/** HBase rows as a morphline sees them, with no HBase client. */
@NullMarked
package io.millrace.morphline.hbase;

import org.jspecify.annotations.NullMarked;
