package io.millrace.catalog;

/** A stream's spec, without its secrets, as it was from some time on. */
public record SpecVersion(long time, String spec, boolean suspended, boolean terminated) {}
