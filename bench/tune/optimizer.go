package tune

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"
)

// population is fixed, not the number of cores, so that the answer is the same on any machine.
const population = 8

// spread returns n places that cover the unit cube evenly along every axis.
func spread(n, dimensions int, random *rand.Rand) (places [][]float64) {
	batch := mat.NewDense(n, dimensions, nil)
	samplemv.LatinHypercube{Q: distmv.NewUnitUniform(dimensions, nil), Src: random}.Sample(batch)
	for i := range n {
		places = append(places, batch.RawRowView(i))
	}
	return places
}

// descend runs CMA-ES from start, a generation at a time, until it converges or losses returns nil.
// Places may lie outside the unit cube.
func descend(start []float64, step float64, random *rand.Rand, losses func(places [][]float64) []float64) {
	shape := mat.NewSymDense(len(start), nil)
	for i := range start {
		shape.SetSym(i, i, step*step)
	}
	var initial mat.Cholesky
	initial.Factorize(shape)
	method := &optimize.CmaEsChol{InitCholesky: &initial, InitStepSize: 1, Population: population, Src: random}
	tasks := make([]optimize.Task, method.Init(len(start), population))
	for i := range tasks {
		tasks[i].Location = &optimize.Location{X: slices.Clone(start)}
	}
	// optimize.Minimize would hand out the places one by one. A generation is needed whole, to be
	// run in a fixed order.
	asked, told := make(chan optimize.Task, population+1), make(chan optimize.Task, population+1)
	go method.Run(asked, told, tasks)
	defer func() {
		told <- optimize.Task{Op: optimize.PostIteration}
		close(told)
		for range asked {
			// The method ends by closing it.
		}
	}()
	for {
		generation, places := make([]optimize.Task, population), make([][]float64, population)
		for i := range generation {
			generation[i] = <-asked
			places[i] = slices.Clone(generation[i].X)
		}
		values := losses(places)
		if values == nil {
			return
		}
		for i, task := range generation {
			task.F = values[i]
			told <- task
		}
		update := <-asked
		if update.Op != optimize.MajorIteration {
			return
		}
		told <- update
	}
}
