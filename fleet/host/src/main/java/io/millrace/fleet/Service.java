package io.millrace.fleet;

/** One of the fleet's jobs. A process runs one, or all of them. */
public interface Service {
  /** Called once the fleet's topics exist. What it starts on the fleet stops with the fleet. */
  void start(Fleet fleet);
}
