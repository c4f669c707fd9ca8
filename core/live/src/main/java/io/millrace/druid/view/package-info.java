/** Holds the blocks of segments that are not written yet, and shows them as Druid's columns. */
@NullMarked
package io.millrace.druid.view;

import org.jspecify.annotations.NullMarked;
