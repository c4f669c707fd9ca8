/** What it takes to add an aggregator whose state is a sketch. */
@NullMarked
package io.millrace.sketch;

import org.jspecify.annotations.NullMarked;
