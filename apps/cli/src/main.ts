import { describeFailure, exitCodeOf } from "./failure";
import { buildProgram } from "./program";

buildProgram()
  .parseAsync()
  .catch((error: unknown) => {
    console.error(describeFailure(error));
    process.exitCode = exitCodeOf(error);
  });
