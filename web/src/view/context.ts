import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Model } from "../state/model";

export const ModelContext = createContext<Model | undefined>(undefined);

export function useModel(): Model {
  const model = useContext(ModelContext);
  if (!model) throw new Error("The view was rendered without a model.");
  return model;
}
