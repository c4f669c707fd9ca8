package io.millrace.pipeline;

/** A name and its password, or an access key and its secret. */
public record Login(Secret name, Secret password) {}
