/** The parts of today's Druid spec. */
@NullMarked
package io.millrace.dialect.druid;

import org.jspecify.annotations.NullMarked;
