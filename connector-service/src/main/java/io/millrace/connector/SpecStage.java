package io.millrace.connector;

import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;

/** Has each new job planned. The catalog does that for a job's later attempts. */
record SpecStage(StageContext context) implements Stage {
  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof JobSpec job && job.id().attempt() == 1) {
      context.send(Topic.SPLITS, job.id().key().hashCode(), new Message.Plan(job.id()));
      context.commitSoon();
    }
  }
}
