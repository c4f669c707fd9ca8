/** Runs inside HBase's region servers, with nothing but their own classes. */
@NullMarked
package io.millrace.endpoint;

import org.jspecify.annotations.NullMarked;
