/** The long tail that Druid's own library supplies. No other package imports Druid. */
@NullMarked
package io.millrace.druid;

import org.jspecify.annotations.NullMarked;
