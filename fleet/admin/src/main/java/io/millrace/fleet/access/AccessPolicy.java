package io.millrace.fleet.access;

/**
 * What a spec that is sent to the API may reach. It changes as other processes name their files.
 */
public interface AccessPolicy {
  Access current();
}
