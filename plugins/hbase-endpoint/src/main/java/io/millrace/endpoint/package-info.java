/** Runs inside HBase's region servers, on Java 8, with nothing but their own classes. */
package io.millrace.endpoint;
