/** HDFS as input, as a sink and as deep storage. */
@NullMarked
package io.millrace.hdfs;

import org.jspecify.annotations.NullMarked;
