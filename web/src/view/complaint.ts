import type { Complaint } from "../state/errand";
import { bindFlag, bindText, button, element } from "./dom";

/** Shows the latest failure at the foot of the window. */
export function mountComplaint(complaint: Complaint): void {
  bindFlag(element("toast", HTMLElement), "hidden", () => complaint.value === "");
  bindText("complaint", () => complaint.value);
  button("dismiss", () => (complaint.value = ""));
}
