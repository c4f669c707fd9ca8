package io.millrace.fleet.admin;

import io.millrace.fleet.Fleet;

/** Gives each sender of specs a {@link Submitter} with that sender's reach. */
public record Submitters(Fleet fleet) {
  public Submitter forOperator() {
    return Submitter.forOperator(fleet);
  }

  public Submitter forApi() {
    return Submitter.forApi(fleet);
  }
}
