/** Reads Druid's ingestion specs into pipelines. */
@NullMarked
package io.millrace.spec;

import org.jspecify.annotations.NullMarked;
