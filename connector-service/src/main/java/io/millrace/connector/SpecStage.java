package io.millrace.connector;

import io.millrace.fleet.streams.Stage;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.Message;
import io.millrace.fleet.wire.Submission;
import io.millrace.fleet.wire.Topic;

/** Has each new job planned. The catalog does that for a job's later attempts. */
record SpecStage(Task task) implements Stage {
  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Submission job && job.id().isJob() && job.id().attempt() == 1) {
      task.send(Topic.SPLITS, job.id().key().hashCode(), new Message.Plan(job.id()));
      task.commitSoon();
    }
  }
}
