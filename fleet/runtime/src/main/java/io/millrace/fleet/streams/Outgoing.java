package io.millrace.fleet.streams;

/** A record's value, with where it goes. */
record Outgoing(String topic, int partition, byte[] value) {}
