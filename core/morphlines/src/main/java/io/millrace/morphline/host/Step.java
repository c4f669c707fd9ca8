package io.millrace.morphline.host;

import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.stdio.AbstractParser;

/** Stands around one command, and tells the flow what goes in, what comes out and what fails. */
final class Step implements Command {
  final String name;
  final String location;
  private final Flow flow;
  private final Command child;
  private Command command;
  private boolean handlesFailures;
  private boolean forgetsRecords;
  private boolean isReader;

  Step(Flow flow, String name, String location, Command child) {
    this.flow = flow;
    this.name = name;
    this.location = location;
    this.child = child;
    command = child;
  }

  /**
   * Completes the step.
   *
   * @param handlesFailures whether a failure below is an answer that someone waits for
   * @param forgetsRecords whether the command never looks at a record again after passing it on
   */
  Step around(Command command, boolean handlesFailures, boolean forgetsRecords) {
    this.command = command;
    this.handlesFailures = handlesFailures;
    this.forgetsRecords = forgetsRecords;
    isReader = command instanceof AbstractParser;
    return this;
  }

  @Override
  public boolean process(Record record) {
    flow.enter(forgetsRecords, handlesFailures);
    try {
      boolean passed = command.process(record);
      if (!passed) {
        flow.blame(this, record, null, handlesFailures);
      }
      return passed;
    } catch (RuntimeException | StackOverflowError e) {
      flow.blame(this, record, e, handlesFailures);
      throw e;
    } finally {
      flow.leave(handlesFailures);
    }
  }

  @Override
  public void notify(Record notification) {
    command.notify(notification);
  }

  @Override
  public Command getParent() {
    return command.getParent();
  }

  /** What the command is given as its child. */
  Command outlet() {
    return new Command() {
      @Override
      public boolean process(Record record) {
        flow.trace(Step.this, record);
        return isReader ? flow.isolate(child, record) : child.process(record);
      }

      @Override
      public void notify(Record notification) {
        child.notify(notification);
      }

      @Override
      public Command getParent() {
        return child.getParent();
      }
    };
  }
}
