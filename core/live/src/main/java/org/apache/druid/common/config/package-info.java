/** What Druid's older extensions need of its library, and no longer find there. */
@NullMarked
package org.apache.druid.common.config;

import org.jspecify.annotations.NullMarked;
