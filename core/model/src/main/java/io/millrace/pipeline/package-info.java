/** The pipeline that every spec compiles to: its source, format, transforms, columns and sink. */
@NullMarked
package io.millrace.pipeline;

import org.jspecify.annotations.NullMarked;
